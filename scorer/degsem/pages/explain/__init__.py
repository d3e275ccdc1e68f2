"""The page of `degsem explain --html`."""

from collections.abc import Sequence

from degsem.composers.scoring import Scorer
from degsem.pages.explain.comparison import compare
from degsem.pages.explain.steps import Steps
from degsem.pages.explain.tokens import analysed, shown_tokens
from degsem.pages.page import render
from degsem.pages.wording import COMPOSERS


def explain_page(scorer: Scorer, texts: Sequence[str], top: int) -> str:
    analyses, steps = [analysed(scorer.knowledge.reader, text) for text in texts], Steps(scorer, top)
    sentences = [
        {"analysis": analysis, "tokens": shown_tokens(scorer, analysis), "steps": list(steps.of(analysis))}
        for analysis in analyses
    ]
    return render(
        "explain.html",
        composer=scorer.name,
        described=COMPOSERS[scorer.name],
        changed=scorer.composer.settings.model_dump(exclude_defaults=True),
        sentences=sentences,
        is_parsed=any(analysis.starts for analysis in analyses),
        comparison=compare(scorer, *analyses) if len(analyses) == 2 else None,
    )
