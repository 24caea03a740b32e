"""Long seeded play under a checker that is written from the rules and calls none of the engine's.

python -m tests.engine.anniversary.soak aa-1939 --decisions 1000000 --json
python -m tests.engine.anniversary.soak --variants 20 --decisions 1000000
"""
