"""The page of `degsem explain --html` (Figures 5.8 to 5.11)."""

import math
from itertools import groupby
from typing import Any

from degsem.composers.knowledge import Knowledge
from degsem.frames import records
from degsem.pages.page import render
from degsem.queries.neighbors import s_neighbors
from degsem.reading.lexicon import Word

_NEIGHBOURS = 12


def explain_page(knowledge: Knowledge, found: dict[str, Any]) -> str:
    sentences = []
    for sentence in found["sentences"]:
        steps: list[dict[str, Any]] = []
        for step in sentence["steps"]:
            before = steps[-1]["expectations"] if steps and steps[-1]["event"] == step["event"] else []
            lists = [_with_changes(each, before) for each in step["expectations"]]
            roles = {role: list(group) for role, group in groupby(lists, key=lambda each: each["role"])}
            steps.append({**step, "roles": roles, "neighbours": _neighbours(knowledge, step)})
        sentences.append({"text": sentence["text"], "steps": steps})
    similarity = found.get("similarity")
    if similarity:
        scale = max(abs(similarity[part] or 0) for part in ("score", "lm", "ac")) or 1
        word_scale = max(abs(word["adds"] or 0) for word in similarity["words"]) or 1
        similarity = {**similarity, "scale": scale, "word_scale": word_scale}
    return render("explain.html", composer=found["composer"], sentences=sentences, similarity=similarity)


def _with_changes(current: dict[str, Any], before: list[dict[str, Any]]) -> dict[str, Any]:
    """Against the same list a word ago or, if the list is new, the role's latest one."""
    earlier = [each for each in before if each["role"] == current["role"] and not each["heard"]]
    same = [each for each in earlier if each["source"] == current["source"]]
    old = [filler["lexeme"] for each in (same or earlier)[-1:] for filler in each["fillers"]]
    weights = [filler["weight"] for filler in current["fillers"]]
    low = min([0, *weights])
    fillers = []
    for place, filler in enumerate(current["fillers"]):
        moved = old.index(filler["lexeme"]) - place if filler["lexeme"] in old else None
        change = "new" * bool(old) if moved is None else f"{'▲' if moved > 0 else '▼'}{abs(moved)}" * bool(moved)
        fillers.append({**filler, "change": change, "share": (filler["weight"] - low) / (max(weights) - low or 1)})
    kept = {filler["lexeme"] for filler in fillers}
    return {**current, "fillers": fillers, "fallen": [lexeme for lexeme in old if lexeme not in kept] if same else []}


def _neighbours(knowledge: Knowledge, step: dict[str, Any]) -> list[dict[str, Any]]:
    node = knowledge.lexicon.node(step["lexeme"])
    if node < 0:
        return []
    rows = records(s_neighbors(knowledge, Word(step["lexeme"], step["role"], node, -1), None, _NEIGHBOURS, False))
    for place, row in enumerate(rows):
        angle = 2 * math.pi * place / len(rows)
        x, y, width = 140 * math.sin(angle), -115 * math.cos(angle), 1 + 7 * row["lmi"] / rows[0]["lmi"]
        row |= {"x": round(x), "y": round(y), "width": round(width, 1)}
    return rows
