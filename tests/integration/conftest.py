"""This file makes pytest put its folder on the path, so that the tests in the folders below can
import the helpers beside it."""
