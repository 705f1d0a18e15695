"""Genomes, trees and operations: the values that everything else is built on."""
