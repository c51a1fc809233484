"""Finds copied solutions. Pure: sources in, scores and passages out.

A source is parsed into an `outline`. Without what never runs and its input and output helpers, it
becomes `tokens`. Runs of those are `fingerprints`, which `ranking` weighs by their rarity.
"""
