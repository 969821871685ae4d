package com.acme;

/** Takes {@code geocodeMs} an order. It comes before the shuffle, chained to the source. */
final class Geocode extends Step {
  private static final long serialVersionUID = 1;

  Geocode(Options options) {
    super(options);
  }

  @Override
  public Order map(Order order) throws InterruptedException {
    locate();
    return order;
  }

  private void locate() throws InterruptedException {
    Thread.sleep(options.number("geocodeMs"));
  }
}
