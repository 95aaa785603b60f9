"""Comparing algorithms: experiments, baselines and reports."""
