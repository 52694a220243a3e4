"""What `suiro.contrib` offers."""
