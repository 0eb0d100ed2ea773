from harness.environment import ROOT

EXAMPLES = ROOT / "assets" / "examples"
WORKFLOWS = ROOT / "workflows"
TEMPLATES = ["text_to_360", "outpaint", "instruction_edit"]
