from harness.environment import ROOT

EXAMPLES = ROOT / "assets" / "examples"
WORKFLOWS = ROOT / "workflows"
SUPPORT = ROOT / "tests" / "support"
