"""The cell with which every notebook and lab opens."""

from pathlib import Path

import sentemb_lib

from .. import wheel

# pip always gets the readers' wheel. The name sentemb on a package index is not this project's,
# and an install from the repository would bring the labs' solutions.
_SOURCE = """\
# This installs the book's library if it is missing or older, as on Colab. If not, it does nothing.
def install_library(published={published!r}, needed={version!r}):
    import importlib.util
    import pathlib
    import re
    import subprocess
    import sys

    def number(version):
        return [int(part) for part in re.findall("[0-9]+", version)]

    def installed():  # read and not imported, since an import would outlast an upgrade
        found = importlib.util.find_spec("sentemb_lib")
        if not (found and found.origin):
            return []
        source = pathlib.Path(found.origin).read_text(encoding="utf-8")
        return number(re.search("__version__ = .*", source)[0])

    def wheel_here():
        paths = pathlib.Path.cwd().glob("sentemb-*-py3-none-any.whl")
        wheels = [(number(path.name.split("-")[1]), path.as_uri()) for path in paths]
        version, address = max(wheels, default=([], ""))
        return address if version >= number(needed) else ""

    if installed() < number(needed):
        advice = "Put {name} beside this notebook, and run this cell again."
        if not (wheel_here() or published) and "google.colab" in sys.modules:
            print("Choose the file {name}, which came with this notebook.")
            importlib.import_module("google.colab.files").upload()
        if not (source := wheel_here() or published):
            raise FileNotFoundError(advice)
        print("Installing. This takes a minute or more ...")
        pip = [sys.executable, "-m", "pip", "install", f"sentemb[notebooks] @ {{source}}"]
        done = subprocess.run(pip, capture_output=True, text=True, errors="replace")
        if done.returncode:
            other_way = advice if source == published else ""
            raise OSError(f"The install failed:\\n{{done.stderr}}{{other_way}}")
        importlib.invalidate_caches()
        for name in [name for name in sys.modules if name.partition(".")[0] == "chardet"]:
            del sys.modules[name]  # Colab may have loaded the older one that was just replaced
        print("The library is ready.")
    loaded = getattr(sys.modules.get("sentemb_lib"), "__version__", needed)
    if number(loaded) < number(needed):
        raise RuntimeError("The older library is still loaded. Restart the kernel to use this one.")


install_library()"""


def first_cell(root: Path) -> str:
    """Return its code. With no wheel beside the notebook, it takes the published one."""
    version = sentemb_lib.__version__
    return _SOURCE.format(published=wheel.address(root), version=version, name=wheel.NAME)
