"""How the starters and the field are made and scored. `scripts/train_starters.py` runs it."""
