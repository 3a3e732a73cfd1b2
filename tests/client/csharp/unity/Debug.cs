// Stands in for Unity's console.
namespace UnityEngine
{
    public static class Debug
    {
        public static void LogWarning(object message) => System.Console.Error.WriteLine(message);
    }
}
