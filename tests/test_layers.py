import ast

from processes import BIN, ROOT, run


def test_each_layer_imports_only_from_those_below_it():
    """The layers are listed in pyproject.toml."""
    done = run(BIN / "lint-imports", "--no-cache", cwd=ROOT)
    assert done.returncode == 0, done.stdout


def test_the_jobs_need_the_core_alone():
    nodes = [node for job in (ROOT / "jobs").glob("*.py") for node in ast.walk(ast.parse(job.read_text()))]
    imports = [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    assert {node.module.partition(".")[0] for node in imports} == {"degsem_core"}
