"""The event feed.

The jury and the public each have a stored feed, which holds the latest line on every object that
they may see. Each account has a small one besides, for what it alone sees, and its readers get
both. A feed's lines are the differences that the ordinary queries show after an event, and are
numbered within the feed. So a hidden change makes no line, and leaves no gap.
"""
