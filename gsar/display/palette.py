"""The colours of maps and plots. They differ in lightness too, and each class of event has its own shape."""

COLOURS = {
    "both": "#0b4fa8",
    "conditions": "#ffffff",
    "prediction": "#d9480f",
    "neither": "#8d9a98",
    "ink": "#1c2b33",
    "paper": "#f6f7f4",
    "region": "#e3f0e4",
    "border": "#b4cbb9",
    "street": "#a9b2ae",
    "meetsFill": "#62b394",
    "meets": "#0a5c40",
    "predictedFill": "#b9a0dc",
    "predicted": "#63359c",
    "caution": "#a3b4cb",
}
