"""The state machines: state, nodes and routing."""
