"""Fact graphs. Facts corefer through entity nodes, which keeps a long source's graph linear in its size."""

from collections.abc import Sequence

import networkx as nx
import numpy as np

from ...core.records import Triple


def build_graph(triples: Sequence[Triple]) -> nx.Graph:
    """Node `n` is the n-th fact, a string node is an entity, and each edge is a mention."""
    graph = nx.Graph()
    graph.add_nodes_from(range(len(triples)))
    graph.add_edges_from((number, entity) for number, triple in enumerate(triples) for entity in triple.entities)
    return graph


def neighbours_within(graph: nx.Graph, fact: int, hops: int) -> tuple[np.ndarray, np.ndarray]:
    """The facts at most `hops` coreference edges from a fact, itself included, and their distances."""
    reached = nx.single_source_shortest_path_length(graph, fact, cutoff=2 * hops)
    facts = {node: steps // 2 for node, steps in reached.items() if isinstance(node, int)}
    return np.array(list(facts)), np.array(list(facts.values()))
