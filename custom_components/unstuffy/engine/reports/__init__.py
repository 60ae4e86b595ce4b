"""Self-contained HTML reports, rendered from Jinja2 templates."""
