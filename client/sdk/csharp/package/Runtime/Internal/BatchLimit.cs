using System;

namespace Playvane.Internal
{
    /// <summary>
    /// Finds a proxy's limit on requests by trial. Each failure halves the batch, and the first success restores it.
    /// If that fails at once, the smaller size stays, and doubles after every 16 successes.
    /// </summary>
    internal sealed class BatchLimit
    {
        private const int SmallBytes = 4 << 10;
        private const int SuccessesBeforeGrowth = 16;
        private int _usual = Limits.CallBytes;
        private int _succeededUnder = Limits.CallBytes;
        private int _successes;

        public int Bytes { get; private set; } = Limits.CallBytes;

        public void NoteSuccess()
        {
            _succeededUnder = Bytes;
            _successes = (_successes + 1) % SuccessesBeforeGrowth;
            if (_successes == 0) _usual = Math.Min(2 * _usual, Limits.CallBytes);
            Bytes = _usual;
        }

        public void NoteFailure(int sentBytes, bool tooLarge)
        {
            if (_succeededUnder < Math.Min(sentBytes, Bytes))
            {
                Bytes = _succeededUnder;
                _usual = Math.Max(Bytes, SmallBytes);
            }
            else
            {
                Bytes = Math.Min(Bytes, Math.Max(sentBytes / 2, tooLarge ? 0 : SmallBytes));
            }
            _succeededUnder = Limits.CallBytes;
            _successes = 0;
        }
    }
}
