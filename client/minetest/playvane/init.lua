-- Tells Playvane what each player does, places the distractions that it asks for, and fills the
-- wayfarer's chest to their taste. See docs/start/minetest.md.
local folder = core.get_modpath("playvane")

local function load(name, ...)
  return assert(loadfile(folder .. "/" .. name .. ".lua"))(...)
end

-- The engine grants HTTP only to a call made from this file.
local http = core.request_http_api and core.request_http_api()

local connection = load("connection", http, load("client/luanti", folder .. "/client"))
local give = load("gifts")
local distractions = load("distractions", load("distraction_kinds"), give)
local visits = load("visits", connection, distractions, load("activity"))
load("chest", visits, give, folder .. "/game.json")
load("chat", connection)

-- Players leave only after this, when nothing more can be sent.
core.register_on_shutdown(function()
  visits.end_all()
  connection.close()
end)
