"""How the table was read, outside the app."""

from ..widgets.recipe import Recipe, RecipeWriter


def recipe(writer: RecipeWriter) -> Recipe:
    return Recipe(writer.script([], "table.notes"), writer.command("inspect", {}), writer.where)
