"""The Explorer: a local web page for looking at data, training, selecting attributes and experiments.

``state`` holds what the user has done and does the work, and knows nothing of the browser. ``screens`` shows
that state, with the parts in ``widgets``. ``server`` joins the two, behind the checks of ``gate``.
"""
