"""Compares predicted with measured iteration times on a rate-limited link (results/slow-link)."""
