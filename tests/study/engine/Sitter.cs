// Sits a whole session through the C# client, riding camstudy's camera in Unity's axes.
using System;
using System.Collections.Generic;
using Camstudy;

static class Sitter
{
    static void Main(string[] arguments)
    {
        System.Threading.Thread.CurrentThread.CurrentCulture = new System.Globalization.CultureInfo("de-DE");
        using (var link = new Client("127.0.0.1", int.Parse(arguments[0]), "Mono", "unity", "several"))
        {
            for (Json prompt; (prompt = link.Poll(60000000)).Text("type") != "end";)
            {
                if (prompt.Text("type") == "page") link.Next();
                else if (prompt.Text("kind") == "text") link.Answer(prompt.Text("prompt"), 0.5, 1.5);
                else if (prompt.Text("kind") == "several") link.Answer(new List<int> { 2, 0 }, 0.5, 1.5);
                else if (prompt.Text("type") == "question") link.Answer(prompt.Flag("consent") ? 0 : 4, 0.5, 1.5);
                else Play(link, prompt);
            }
        }
    }

    static void Play(Client link, Json prompt)
    {
        int frame = 0;
        Json pose;
        do
        {
            pose = link.Step(0.02, new Json { { "forward", 0.6 } });
            link.Frame(0.02 * frame++, pose["position"], pose["rotation"]);
        } while (!pose.Flag("finished"));
        // Unity's forward is +Z.
        Console.WriteLine(((double)pose.List("position")[2] > 0.5) ? "ahead" : "astray");
        link.Played(0.02 * frame, new Json { { "time_s", prompt.Object("settings").Number("fog") } });
    }
}
