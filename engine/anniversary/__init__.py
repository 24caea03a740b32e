"""Axis & Allies Anniversary Edition and its 1939 variant: the rules with ids B-, G- and V-."""
