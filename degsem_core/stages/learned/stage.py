"""The learned event model. Tasks draw a bounded sample of examples and shuffle it, and the driver trains on it."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from degsem_core.base.arrays import Array
from degsem_core.base.manifest import Output
from degsem_core.base.storage import Place
from degsem_core.engine.scratch import scratch_in
from degsem_core.engine.workspace import Facts, Workspace
from degsem_core.model.layout import read_learned, read_space, write_learned, write_weights
from degsem_core.stages.learned.held_out import HeldOut
from degsem_core.stages.learned.inputs import Inputs, network_roles
from degsem_core.stages.learned.sample import Sample

_VERSION = 1
_BATCHES = (64, 1024)  # the smallest and the largest
_FEWEST_STEPS, _ENOUGH_STEPS = 400, 800
_SMALL_SAMPLE, _PASSES_IF_SMALL = 1_500_000, 3  # a sample is gone through again until so many examples are seen


def learn(space: Workspace, events: Output, graph: Output, words: Output, corpus: Output | None) -> Output | None:
    """`words` are the model's own vectors, and `corpus` those trained beside imported ones."""
    if not space.config.learned.enabled:
        return None
    settings = space.config.model_dump(include={"learned", "vocabulary"})
    # Of the graph only the vocabulary is read, so its other settings are no reason to train again.
    inputs = [output and output.fingerprint for output in (events, words, corpus)]
    return space.stage("learned", settings, inputs, partial(_learn, space, events, graph, words, corpus), _VERSION)


def _learn(
    space: Workspace, events: Output, graph: Output, words: Output, corpus: Output | None, folder: Place
) -> Facts:
    from degsem_core.stages.learned import training

    cluster, settings, roles = space.cluster, space.config.learned, network_roles(graph)
    inputs = Inputs(graph, read_space(words.folder), read_space(corpus.folder) if corpus else None)
    with scratch_in(folder) as scratch:
        sample = Sample(cluster, scratch, events, inputs, roles, settings)
        seen = max(sample.size * settings.passes, min(sample.size * _PASSES_IF_SMALL, _SMALL_SAMPLE))
        batch = int(np.clip(2 ** int(math.log2(seen / _ENOUGH_STEPS + 1)), *_BATCHES))
        steps = max(seen // batch, _FEWEST_STEPS)
        steps -= steps % training.STEPS_A_CALL
        static = np.concatenate([vectors for _, vectors in inputs.static(inputs.trained)])
        static = np.vstack([np.zeros_like(static[:1]), static])
        numbered = training.Words(static, inputs.by_number(inputs.free), inputs.by_number(inputs.classes), sample.kept)
        done = [0.0]
        with cluster.bar.step("training", 0.95, lambda: (done[-1], 0)):
            schedule = training.Schedule(steps, settings.seed)
            parameters = training.train(numbered, roles, sample.batches(batch), schedule, done.append)

    def table(vectors: Callable[[Array, Array], Array]) -> Iterator[Array]:
        blocks = inputs.static(np.arange(len(inputs.lexemes)))
        return (vectors(static, inputs.free[rows]).astype(np.float32) for rows, static in blocks)

    frequency = np.zeros(len(inputs.lexemes), np.float32)
    frequency[inputs.trained] = sample.frequency[1:]
    vectors = table(parameters.cue_vectors), table(parameters.target_vectors)
    write_learned(folder, roles, parameters.weights, inputs.embedding(parameters.projection), vectors, frequency)
    held_out = HeldOut(read_learned(folder), inputs, sample.held_out)
    scale = held_out.best_scale()
    write_weights(folder, parameters.weights._replace(output=parameters.weights.output * np.float32(scale)))
    return {"events": sample.events, "examples": sample.size, "steps": steps, "held_out": held_out.measure(scale)}
