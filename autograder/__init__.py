"""The engine. It knows nothing about any one exercise: see docs/architecture.md."""

__version__ = "0.2.0"
