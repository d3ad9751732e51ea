"""Workbooks: layout, style, charts, writing, reading back and recalculation."""
