import os
import subprocess
import sys

SHOW = "import os, suiro; os.system('printenv SUIRO_NVIDIA_PACKAGES')"


def test_the_plugin_is_told_of_installed_packages_only(tmp_path):
    for folder in ["installed/nvidia", "nvidia"]:
        (tmp_path / folder).mkdir(parents=True)
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "installed")}
    shown = subprocess.check_output(
        [sys.executable, "-c", SHOW], cwd=tmp_path, env=environment, text=True
    )
    folders = shown.strip().split(os.pathsep)
    assert folders[0] == str(tmp_path / "installed/nvidia")
    assert not {"nvidia", str(tmp_path / "nvidia")} & set(folders)
