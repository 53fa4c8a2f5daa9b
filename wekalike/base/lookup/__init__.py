"""Finding a scheme by its name: a built-in, a plug-in, or one of Weka's that is lacking."""
