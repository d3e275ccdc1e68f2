"""The weights of the `events` composer, which docs/model.md explains. They were chosen on the tune sets."""

from pydantic import Field

from degsem_core.base.settings import Section


class EventsSettings(Section):
    # Association: the weight of each kind of evidence in the counts.
    saturation: float = Field(default=0.45, ge=0)
    verb: float = Field(default=0.02, ge=0)
    noun: float = Field(default=0.05, ge=0)
    any_role: float = Field(default=0.03, ge=0)
    same_role: float = Field(default=0.03, ge=0)
    joint: float = Field(default=0.03, ge=0)
    lone_verb: float = Field(default=0.05, ge=0)
    competition: float = Field(default=0.6, ge=0)
    # Smoothing over p-neighbours.
    narrow: float = Field(default=0.1, ge=0)
    broad: float = Field(default=0.15, ge=0)
    floor: float = Field(default=0.01, gt=0)
    # What the learned model adds.
    learned: float = Field(default=0.02, ge=0)
    anomaly: float = Field(default=0.7, ge=0)
    tolerance: float = 0.25
    lone_learned: float = Field(default=0.2, ge=0)
    lone_contrast: float = Field(default=0.05, ge=0)
    lone_frequency: float = Field(default=0.1, ge=0)
    lone_role: float = Field(default=0.1, ge=0)
    lone_scale: float = Field(default=0.2, gt=0)
    sentence_role: float = Field(default=0.25, ge=0)
    sentence_contrast: float = Field(default=0.5, ge=0)
    # Similarity of sentences.
    alignment: float = Field(default=3.0, ge=0)
    weakest: float = Field(default=0.85, ge=0, le=1)
    role_mismatch: float = Field(default=1.0, ge=0, le=1)
    negation: float = Field(default=1.0, ge=0, le=1)
    conflict: float = Field(default=0.7, ge=0, le=1)
    learned_share: float = Field(default=0.7, ge=0, le=1)
    neighborhood: float = Field(default=0.7, ge=0)
    # Ranking fillers, in a model that has no learned part.
    frequency: float = Field(default=0.06, ge=0)
