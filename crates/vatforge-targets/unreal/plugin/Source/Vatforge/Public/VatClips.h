// A package's clips, root motion and sockets, blended as the shader blends the mesh. It needs nothing of Unreal.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace Vat
{
using Triple = std::array<double, 3>;

inline double Mix(double A, double B, double Share)
{
    return A + (B - A) * Share;
}

inline Triple Mix(const Triple& A, const Triple& B, double Share)
{
    return {Mix(A[0], B[0], Share), Mix(A[1], B[1], Share), Mix(A[2], B[2], Share)};
}

/** A transform in Unreal's axes and centimetres. */
struct Placement
{
    Triple Position{0, 0, 0};
    std::array<double, 4> Rotation{0, 0, 0, 1};
    Triple Scale{1, 1, 1};

    /** The rotation takes the short way round. */
    Placement Towards(const Placement& Other, double Share) const
    {
        double Dot = 0, Squared = 0;
        for (size_t Part = 0; Part < 4; ++Part)
        {
            Dot += Rotation[Part] * Other.Rotation[Part];
        }
        Placement Result{Mix(Position, Other.Position, Share), {}, Mix(Scale, Other.Scale, Share)};
        for (size_t Part = 0; Part < 4; ++Part)
        {
            Result.Rotation[Part] = Mix(Rotation[Part], Dot < 0 ? -Other.Rotation[Part] : Other.Rotation[Part], Share);
            Squared += Result.Rotation[Part] * Result.Rotation[Part];
        }
        for (double& Part : Result.Rotation)
        {
            Part /= std::sqrt(Squared);
        }
        return Result;
    }

    Triple ScaleAndTurn(const Triple& Point) const
    {
        const auto Cross = [this](const Triple& V) -> Triple
        {
            const auto& Q = Rotation;
            return {Q[1] * V[2] - Q[2] * V[1], Q[2] * V[0] - Q[0] * V[2], Q[0] * V[1] - Q[1] * V[0]};
        };
        Triple Result{Point[0] * Scale[0], Point[1] * Scale[1], Point[2] * Scale[2]};
        const Triple Once = Cross(Result), Twice = Cross(Once);
        for (size_t Axis = 0; Axis < 3; ++Axis)
        {
            Result[Axis] += 2 * (Rotation[3] * Once[Axis] + Twice[Axis]);
        }
        return Result;
    }
};

/** A move on the ground, as glTF's x, z and yaw, in metres and radians. */
struct Travel
{
    double X = 0, Z = 0, Yaw = 0;

    Travel Then(const Travel& Next) const
    {
        const double Cos = std::cos(Yaw), Sin = std::sin(Yaw);
        return {X + Cos * Next.X + Sin * Next.Z, Z - Sin * Next.X + Cos * Next.Z, Yaw + Next.Yaw};
    }

    Travel Reversed() const { return Travel{0, 0, -Yaw}.Then({-X, -Z, 0}); }

    Travel Towards(const Travel& Other, double Share) const
    {
        return {Mix(X, Other.X, Share), Mix(Z, Other.Z, Share), Mix(Yaw, Other.Yaw, Share)};
    }

    /** Swapping two axes mirrors the space, which reverses every turn. */
    Placement InUnreal() const { return {{X * 100, Z * 100, 0}, {0, 0, -std::sin(Yaw / 2), std::cos(Yaw / 2)}, {1, 1, 1}}; }
};

/** The fields are those of a clip in a .vatplay file. */
struct Clip
{
    double Duration = 0, Speed = 0;
    bool bLoop = false, bInterpolate = true;
    int FirstFrame = 0, FrameCount = 1;
    std::vector<double> Jumps, Track, TrackTimes, EventTimes;

    struct FrameBlend
    {
        int From, To;
        double Share;
    };

    bool Repeats() const { return bLoop && Duration > 0; }

    /** Wraps or clamps a time. The clip's very end stays its end. */
    double Within(double Time) const
    {
        const bool bWraps = Repeats() && (Time < 0 || Time > Duration);
        return bWraps ? Time - Duration * std::floor(Time / Duration) : std::clamp(Time, 0.0, Duration);
    }

    /** The nearest stored frames around a time within the clip that have no jump between them. */
    FrameBlend FramesAt(double Time) const
    {
        // A time that is this many frames short of a frame or a jump counts as on it.
        constexpr double Margin = 0.001;
        const double Rate = Duration > 0 ? (FrameCount - 1) / Duration : 0, Place = Time * Rate;
        const int Whole = std::min(static_cast<int>(Place + Margin), FrameCount - 1);
        int From = Whole, To = std::min(Whole + 1, FrameCount - 1), BeforeJump = FrameCount;
        double FromPlace = From, ToPlace = To;
        for (const double Jump : Jumps)
        {
            const double At = Jump * Rate;
            if (At > Place + Margin)
            {
                if (At <= Whole + 1 + Margin)
                {
                    To = BeforeJump;
                    ToPlace = At;
                }
                break;
            }
            if (At >= Whole - Margin)
            {
                From = BeforeJump + 1;
                FromPlace = At;
            }
            BeforeJump += 2;
        }
        const double Span = ToPlace - FromPlace;
        return {FirstFrame + From, FirstFrame + To, bInterpolate && Span > 0 ? std::clamp((Place - FromPlace) / Span, 0.0, 1.0) : 0};
    }

    /** Adds the events between two unwrapped times, in the order in which they are passed. The end does not count. */
    void AddEvents(double From, double To, std::vector<int>& Passed) const
    {
        // A long hitch should not end in thousands of footsteps.
        constexpr double MaxPasses = 16;
        const int Count = static_cast<int>(EventTimes.size()), Direction = (To > From) - (To < From);
        if (Count == 0 || Direction == 0)
        {
            return;
        }
        double Pass = 0, LastPass = 0;
        if (Repeats())
        {
            From = std::clamp(From, To - MaxPasses * Duration, To + MaxPasses * Duration);
            // An event at the very end of one pass has the time of the next one's start.
            Pass = std::floor(From / Duration) - Direction;
            LastPass = std::floor(To / Duration) + Direction;
        }
        for (int Step = 0; Step <= std::abs(LastPass - Pass); ++Step)
        {
            for (int Order = 0; Order < Count; ++Order)
            {
                const int Event = Direction > 0 ? Order : Count - 1 - Order;
                const double Time = EventTimes[Event] + (Pass + Direction * Step) * Duration;
                if (Direction * (Time - From) >= 0 && Direction * (To - Time) > 0)
                {
                    Passed.push_back(Event);
                }
            }
        }
    }

    /** Where root motion has taken the character, some seconds into one pass. */
    Travel RootAt(double Time) const
    {
        const int Last = static_cast<int>(Track.size() / 3) - 1;
        if (Last < 1)
        {
            return {};
        }
        double Place = Duration > 0 ? Time / Duration * Last : 0;
        if (!TrackTimes.empty())
        {
            const int Next = static_cast<int>(std::upper_bound(TrackTimes.begin(), TrackTimes.end(), Time) - TrackTimes.begin());
            const bool bBetweenKeys = Next > 0 && Next <= Last;
            Place = bBetweenKeys ? Next - (TrackTimes[Next] - Time) / (TrackTimes[Next] - TrackTimes[Next - 1]) : std::min(Next, Last);
        }
        const int Key = std::min(static_cast<int>(Place), Last - 1);
        const double* Keys = &Track[3 * Key];
        return Travel{Keys[0], Keys[1], Keys[2]}.Towards({Keys[3], Keys[4], Keys[5]}, Place - Key);
    }

    /** The move between two unwrapped times, seen from where the character stands at the first. */
    Travel RootBetween(double From, double To) const
    {
        const double Start = Within(From), End = Within(To);
        const long long Passes = Repeats() ? std::llround((To - End - (From - Start)) / Duration) : 0;
        Travel Result = RootAt(Start).Reversed(), Pass = Passes < 0 ? RootAt(Duration).Reversed() : RootAt(Duration);
        for (long long Left = std::abs(Passes); Left > 0; Left /= 2, Pass = Pass.Then(Pass))
        {
            Result = Left % 2 == 1 ? Result.Then(Pass) : Result;
        }
        return Result.Then(RootAt(End));
    }
};

/** The fields are those of a .vatplay file. */
struct Tables
{
    std::vector<Clip> Clips;
    std::vector<double> SocketAnchors, SocketFrames;

    /** Between frames a socket swings about its anchor. The position that comes back is that of its origin. */
    Placement SocketAt(int Socket, int ClipIndex, double Time) const
    {
        const auto Point = [](const double* Gltf) -> Triple { return {Gltf[0] * 100, Gltf[2] * 100, Gltf[1] * 100}; };
        const auto Stored = [&](int Frame) -> Placement
        {
            const double* At = &SocketFrames[SocketFrames.size() / (SocketAnchors.size() / 3) * Socket + 10 * Frame];
            return {Point(At), {-At[3], -At[5], -At[4], At[6]}, {At[7], At[9], At[8]}};
        };
        const Clip::FrameBlend Frames = Clips[ClipIndex].FramesAt(Time);
        Placement Result = Stored(Frames.From).Towards(Stored(Frames.To), Frames.Share);
        const Triple Anchor = Result.ScaleAndTurn(Point(&SocketAnchors[3 * Socket]));
        for (size_t Axis = 0; Axis < 3; ++Axis)
        {
            Result.Position[Axis] -= Anchor[Axis];
        }
        return Result;
    }
};
}
