// One thread that looks at running steps now and then. It ends when none has run for a second.
#pragma once

namespace suiro {

class Watched {
 public:
  /// Called about forty times a second, by one thread. Returns whether it is or has been busy.
  virtual bool look() = 0;

 protected:
  ~Watched() = default;
};

void start_watching(Watched& watched);
/// Once this returns, look() is called no more.
void stop_watching(Watched& watched);
/// Call it after becoming busy. It costs next to nothing while the thread is there.
void rouse_watchdog();

}  // namespace suiro
