// What one instance plays. Times are game time, in doubles, so nothing drifts. It needs nothing of Unreal.
#pragma once

#include "VatClips.h"

namespace Vat
{
class State
{
public:
    struct Report
    {
        bool bFinished;
        Placement Move;
    };

    int ClipIndex() const { return Current.Index; }

    double TimeAt(const Tables& Package, double Now) const { return Package.Clips[Current.Index].Within(Current.At(Now)); }

    /** The current clip's share of the pose. */
    double Weight(double Now) const { return FadeSeconds > 0 ? std::clamp((Now - StartedAt) / FadeSeconds, 0.0, 1.0) : 1; }

    void Play(int Index, double Speed, double From, double Fade, double Now)
    {
        // Only two clips can show at once, so a fade that is interrupted goes on from its stronger side.
        Previous = Weight(Now) >= 0.5 ? Current : Previous;
        Current = {Index, From - Speed * Now, Speed, From};
        StartedAt = Now;
        FadeSeconds = std::max(Fade, 0.0);
        bToldFinished = false;
    }

    void SetSpeed(const Tables& Package, double Speed, double Now)
    {
        const Clip& Playing = Package.Clips[Current.Index];
        double Time = Current.At(Now);
        // A finished clip that is turned round starts back at once.
        if (!Playing.bLoop && Speed * Current.Speed <= 0)
        {
            Time = Playing.Within(Time);
            Current.Reported = Playing.Within(Current.Reported);
        }
        Current.Position = Time - Speed * Now;
        Current.Speed = Speed;
        bToldFinished = bToldFinished && (Speed == 0 || HasEnded(Playing, Time));
    }

    /** The speed at which the feet keep up with so many centimetres a second. A clip that stays in place plays at 1. */
    double SpeedFor(const Tables& Package, double Velocity, double Scale) const
    {
        const double Own = Package.Clips[Current.Index].Speed * Scale;
        return Own > 1e-3 ? Velocity / (100 * Own) : 1;
    }

    Placement SocketAt(const Tables& Package, int Socket, double Now) const
    {
        const auto In = [&](const Playback& Side)
        {
            return Package.SocketAt(Socket, Side.Index, Package.Clips[Side.Index].Within(Side.At(Now)));
        };
        return Weight(Now) < 1 ? In(Previous).Towards(In(Current), Weight(Now)) : In(Current);
    }

    /** The first eight floats of the material's custom data, for a clock that counts from the epoch. */
    std::array<float, 8> Pack(const Tables& Package, double Epoch) const
    {
        const auto Position = [&](const Playback& Side)
        {
            const Clip& Playing = Package.Clips[Side.Index];
            return static_cast<float>(Playing.Repeats() ? Playing.Within(Side.At(Epoch)) : Side.At(Epoch));
        };
        return {
            static_cast<float>(Current.Index), Position(Current), static_cast<float>(Current.Speed),
            static_cast<float>(Previous.Index), Position(Previous), static_cast<float>(Previous.Speed),
            static_cast<float>(StartedAt - Epoch), static_cast<float>(FadeSeconds)};
    }

    /** Reports the frame that began at Since: the indices of its events, whether the clip ended, and the root's move. */
    Report Step(const Tables& Package, double Since, double Now, std::vector<int>& Events, bool bWantsMove)
    {
        // Two readings of the game time that are this close belong to one frame.
        constexpr double SameFrame = 1e-5;
        const Clip& Playing = Package.Clips[Current.Index];
        // What happened while nobody was listening is not reported late.
        if (SteppedAt < Since - SameFrame)
        {
            Previous.Reported = Previous.At(Since);
            if (StartedAt < Since - SameFrame)
            {
                Current.Reported = Current.At(Since);
                bToldFinished = HasEnded(Playing, Current.Reported);
            }
        }
        const auto MoveOf = [&](const Playback& Side) { return Package.Clips[Side.Index].RootBetween(Side.Reported, Side.At(Now)); };
        const double Middle = (Since + Now) / 2;
        const Travel Move = bWantsMove ? MoveOf(Previous).Towards(MoveOf(Current), Middle < StartedAt ? 0 : Weight(Middle)) : Travel{};
        Playing.AddEvents(Current.Reported, Current.At(Now), Events);
        Current.Reported = Current.At(Now);
        Previous.Reported = Previous.At(Now);
        SteppedAt = Now;
        const bool bFinished = !bToldFinished && HasEnded(Playing, Current.Reported);
        bToldFinished = bToldFinished || bFinished;
        return {bFinished, Move.InUnreal()};
    }

private:
    struct Playback
    {
        int Index = 0;
        double Position = 0, Speed = 0;
        /** The clip's time up to which its events and its root motion have been reported. */
        double Reported = 0;

        double At(double Now) const { return Position + Speed * Now; }
    };

    bool HasEnded(const Clip& Playing, double Time) const
    {
        return !Playing.bLoop && (Current.Speed > 0 ? Time >= Playing.Duration : Current.Speed < 0 && Time <= 0);
    }

    Playback Current, Previous;
    double StartedAt = 0, SteppedAt = 0, FadeSeconds = 0;
    bool bToldFinished = false;
};
}
