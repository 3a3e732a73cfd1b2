using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Playvane;

/// <summary>
/// Stands in for a game's world. Its player tires of talking and wants to read, which no room offers.
/// The game is client/sdk/examples/town.json.
/// </summary>
internal sealed class Town
{
    private const int RoomsPerTaste = 40;
    private static readonly string[] OnOffer = { "look", "talk", "move" };
    private IReadOnlyList<Distraction> _spawned;
    private bool _inRoom;
    private int _rooms;

    public event Action<string, string[]> Entering;
    public event Action<string, string> Acted;

    public void Spawn(IReadOnlyList<Distraction> distractions) => _spawned = distractions;

    /// <summary>False once the player has left.</summary>
    public bool NextFrame()
    {
        Thread.Sleep(2);
        if (!_inRoom)
        {
            _inRoom = true;
            Entering("street", OnOffer);
        }
        else if (_spawned != null)
        {
            PlayRoom(_rooms++ < RoomsPerTaste ? "talk" : "read");
            _spawned = null;
            _inRoom = false;
        }
        return _rooms < 2 * RoomsPerTaste;
    }

    private void PlayRoom(string wants)
    {
        foreach (Distraction distraction in _spawned.Where(spawned => spawned.Type == wants)) Acted(wants, distraction.Id);
        for (int i = 0; wants == "talk" && i < 3; i++) Acted("talk", null);
        Acted("move", null);
    }
}
