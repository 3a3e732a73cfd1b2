std = "lua51"
max_line_length = 100
self = false

stds.luanti = {
  read_globals = {
    "ItemStack",
    "SecureRandom",
    "core",
    "default",
    "vector",
    table = { fields = { "copy", "shuffle" } },
  },
  globals = { "farming" },
}
files["client/sdk/lua/playvane/luanti.lua"].std = "+luanti"
files["client/minetest"].std = "+luanti"
files["tests/client/minetest"] = { std = "+luanti", globals = { "core" } }
