"""The posterior of histories at real size, for models whose operations are DCJs."""
