import importlib.util


def pytest_pycollect_makemodule(module_path, parent):
    """Stands in for launch_testing's plugin, which cannot bear two test files of one name."""
    if module_path.name == "test_auv_launch.py" and importlib.util.find_spec("launch_testing"):
        from launch_testing.pytest.hooks import LaunchTestModule

        vars(parent.config.option).setdefault("--launch-args", [])
        return LaunchTestModule.from_parent(parent, path=module_path)
    return None
