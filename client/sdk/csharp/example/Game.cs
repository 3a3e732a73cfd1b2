using System;
using Playvane;

using var client = new PlayvaneClient(new PlayvaneOptions { Server = args[0], Game = "town" });
client.Noticed += notice => Console.WriteLine($"{notice.Kind} {notice.Favorite}");
var session = client.StartSession(args[1]);
var town = new Town();
town.Acted += (type, distraction) => session.TrackAction(type, distraction);
town.Entering += (room, onOffer) => session.Decide(room, onOffer, decision =>
{
    town.Spawn(decision.Place);
    session.TrackScene(decision.ToScene());
});
while (town.NextFrame()) client.Poll();
session.End();
