"""The engine. It knows nothing about any one exercise: see docs/architecture.md."""
