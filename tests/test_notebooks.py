import nbformat
import pytest
from nbclient import NotebookClient

from processes import ROOT, environment


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
def test_notebook_runs_on_en_small(path, demo_folder, tmp_path):
    (tmp_path / "demo").symlink_to(demo_folder)  # the GraphFrames part needs a build
    (here := tmp_path / "notebooks").mkdir()
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": here}}).execute(env=environment())
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("<table" in data.get("text/html", "") for data in shown) >= 3
