"""Suites that test a function on many drawn cases, and golden vectors."""
