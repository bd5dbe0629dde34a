from setuptools import find_packages, setup

setup(
    name="litter_ros",
    version="0.1.0",
    packages=find_packages(),
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/litter_ros"]),
        ("share/litter_ros", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={
        "console_scripts": [
            "enhancer = litter_ros.programs:enhancer",
            "camera_segmenter = litter_ros.programs:camera_segmenter",
            "sonar_segmenter = litter_ros.programs:sonar_segmenter",
            "fusion = litter_ros.programs:fusion",
            "describe = litter_ros.describe:main",
            "wait_until_active = litter_ros.programs:wait_until_active",
            "example_planner = litter_ros.example_planner:main",
        ]
    },
)
