rockspec_format = "3.0"
package = "playvane"
version = "0.1.3-1"
description = { summary = "Playvane's client for Lua 5.1, LuaJIT and Luanti" }
-- Build it from this folder, with `luarocks make`.
source = { url = "." }
dependencies = { "lua == 5.1" }
build = {
  type = "builtin",
  modules = {
    ["playvane.init"] = "playvane/init.lua",
    ["playvane.answers"] = "playvane/answers.lua",
    ["playvane.endpoint"] = "playvane/endpoint.lua",
    ["playvane.json"] = "playvane/json.lua",
    ["playvane.luanti"] = "playvane/luanti.lua",
    ["playvane.luasocket"] = "playvane/luasocket.lua",
    ["playvane.outbox"] = "playvane/outbox.lua",
    ["playvane.questions"] = "playvane/questions.lua",
    ["playvane.ranking_cache"] = "playvane/ranking_cache.lua",
    ["playvane.report"] = "playvane/report.lua",
    ["playvane.sender"] = "playvane/sender.lua",
    ["playvane.session"] = "playvane/session.lua",
    ["playvane.watch"] = "playvane/watch.lua",
  },
  copy_directories = { "examples" },
}
