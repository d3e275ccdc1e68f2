import nbformat
import pytest
from nbclient import NotebookClient

from processes import ROOT, environment


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
def test_notebook_runs_on_the_demo_model(path, demo_folder, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}})
    client.execute(env=environment(DEGSEM_MODEL=str(demo_folder)))
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("<table" in data.get("text/html", "") for data in shown) >= 3
