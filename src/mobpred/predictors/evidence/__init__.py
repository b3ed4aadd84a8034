"""What the past says about each place that may come next. Row i uses nothing after item i."""
