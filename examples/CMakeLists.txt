add_custom_target(examples)

foreach(example counter spirals)
  add_executable(${example} ${example}.cc)
  target_link_libraries(${example} PRIVATE suiro::suiro)
  add_dependencies(examples ${example})
endforeach()

if(SUIRO_TESTS)
  add_test(NAME counter COMMAND counter)
  add_test(NAME spirals COMMAND spirals)
  set_tests_properties(counter PROPERTIES PASS_REGULAR_EXPRESSION "1 2 3 4 5")
  set_tests_properties(spirals PROPERTIES PASS_REGULAR_EXPRESSION "points: (9[5-9]|100)")
endif()
