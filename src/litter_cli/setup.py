from setuptools import find_packages, setup

setup(
    name="litter_cli",
    version="0.1.0",
    packages=find_packages(),
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/litter_cli"]),
        ("share/litter_cli", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={"console_scripts": ["litter = litter_cli.main:main"]},
)
