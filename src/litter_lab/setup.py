from setuptools import find_packages, setup

setup(
    name="litter_lab",
    version="0.1.0",
    packages=find_packages(),
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/litter_lab"]),
        ("share/litter_lab", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
    package_data={"": ["py.typed", "data/**/*", "templates/*", "data/interfaces/*/*.msg"]},
)
