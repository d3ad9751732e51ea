"""The Jinja2 templates, shipped as the package `labkit_templates`."""
