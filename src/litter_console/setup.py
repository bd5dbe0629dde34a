from setuptools import find_packages, setup

setup(
    name="litter_console",
    version="0.1.0",
    packages=find_packages(),
    package_data={"litter_console": ["py.typed", "static/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/litter_console"]),
        ("share/litter_console", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
)
