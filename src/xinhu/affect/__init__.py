"""Appraisal, the one state of feeling, and scenes. Values in, values out."""
