"""The floor on roles. A rare preposition is mostly the parser's slip, as in `obl:correspond`."""

import pyarrow as pa
import pyarrow.compute as pc

from degsem_core.engine.counts import Floor


def without_preposition(roles: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(roles, ":.*", "")


def fold_rare_roles(min_count: int) -> Floor:
    """A role that is seen too seldom counts as plain `obl` or `nmod`, so that its participants are kept."""

    def fold(totals: pa.Table) -> pa.Table:
        is_rare = pc.less(totals["count"], min_count)
        return totals.set_column(0, "role", pc.if_else(is_rare, without_preposition(totals["role"]), totals["role"]))

    return fold
