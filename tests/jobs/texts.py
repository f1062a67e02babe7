"""Jobs over the sample, for tests to change."""

TOML = """\
[events]
source = ["drugs.shp", "robbery.shp", "vehicle_theft.shp"]
fields = ["OFFGEN"]

[[layers]]
name = "tract"
relation = "within"
source = "tracts.shp"
fields = ["POPDEN_BIN", "MALE_FEMAL"]

[rules]
predictions = ["OFFGEN"]
min_support = 0.05
"""

SYNTAX = """\
SPATIAL ASSOCIATION RULES
 /MAPSPEC FILE='D:\\plans\\crime.mplan'
 /DATASET DATAID=Drug_1 Robbery_1 VehicleTheft_1 KEEP=OFFGEN(ALL STRING NOMINAL) PREDICTIONS=OFFGEN
 /DATASET DATAID=Context CONDITIONS=POPDEN_BIN MALE_FEMAL
 /DATASET DATAID=Context_1 CONDITIONS=Location
 /RULEGENERATION MINLIFT=1 EXCLUDE=Location(Context_1) OFFGEN(EVENT)
 /MAPOUTPUT DISPLAY=NO
 /RULESTABLE DISPLAY=YES CRITERION=LIFT NUMRULES=10.
"""


def changed(text, old, new):
    assert old in text
    return text.replace(old, new, 1)


def counts(rules):
    """Each rule's count and condition count, by its two sides."""
    return {(row.conditions, row.predictions): row[4:6] for row in rules.to_frame().itertuples()}
