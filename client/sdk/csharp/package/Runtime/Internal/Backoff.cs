using System;

namespace Playvane.Internal
{
    /// <summary>The pause after failures. It doubles, less up to half at random so that clients spread out.</summary>
    internal struct Backoff
    {
        private double _pauseMs;

        public TimeSpan Until { get; private set; }

        public void Extend(TimeSpan now, PlayvaneOptions options)
        {
            _pauseMs = Math.Min(Math.Max(2 * _pauseMs, options.MinBackoff.TotalMilliseconds),
                                options.MaxBackoff.TotalMilliseconds);
            double chance = (Guid.NewGuid().GetHashCode() & 1023) / 1024.0;
            Until = now + TimeSpan.FromMilliseconds(_pauseMs * (1 - chance / 2));
        }
    }
}
