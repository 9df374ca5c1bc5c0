"""The conformance kit. Each subpackage checks one kind of testee, and yields the verdicts that `report` shows."""
